"""The JAX parts that systems are built from. Nothing here knows of DVC or MLflow."""
