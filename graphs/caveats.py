"""What a component says of a scheme that was never standardised."""


def not_a_standard(title: str) -> str:
    return (
        f"{title} is a candidate of NIST's third round. It is not a standard, and it does not "
        "interoperate with ML-KEM."
    )
