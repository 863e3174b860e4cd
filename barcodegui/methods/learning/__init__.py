"""What CART, the random forest and the kernel method are built from."""
