"""Section 6.1: Adam against SGD on CIFAR-10."""
