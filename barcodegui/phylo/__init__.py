"""Trees: building, rooting and reading names off them."""
