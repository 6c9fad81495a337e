"""What Topichound does. The command line and the other fronts only call these."""
