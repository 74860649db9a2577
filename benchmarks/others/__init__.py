"""Named methods, inference, cross-validation and `glmref check`, each against its peers."""
