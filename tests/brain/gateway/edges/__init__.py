"""A package, so that its tests share one real brain, which ends with them."""
