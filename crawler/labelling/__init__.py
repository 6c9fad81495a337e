"""Operations that train, apply and judge page models, and that cluster pages."""
