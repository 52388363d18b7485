"""The tabs of the Exactness page. Typed text and the current decision go to `gate.lab`, and its HTML comes back."""
