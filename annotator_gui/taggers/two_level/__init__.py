"""Two-level clustering with genetic feature selection (Bahrami and Saniee Abadeh)."""
