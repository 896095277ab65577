"""What `auto` learns where relations, direction or a hierarchy matter: it ranks statements."""
