"""The Exactness lab: small made-up cases, judged by the gate, that show where arithmetic decides a verdict."""
