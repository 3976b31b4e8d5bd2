"""What a key encapsulation mechanism (KEM) is, and what its reference must offer."""
