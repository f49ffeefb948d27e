"""The systems, one subpackage each. `Project.module` points this package at their folder."""
