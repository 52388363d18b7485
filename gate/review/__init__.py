"""What people add to a decision: notes and sign-offs in, an append-only log and its entries in words out."""
