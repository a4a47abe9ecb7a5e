"""As much of TeX as authors use to define their own commands: macros, groups and conditionals."""
