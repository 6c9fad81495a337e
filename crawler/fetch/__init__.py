"""Getting bytes from strangers politely and safely."""
