"""Who may do what: roles, tokens, the membership and the vault."""
