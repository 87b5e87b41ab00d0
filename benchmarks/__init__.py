"""`make bench`: the product measured from outside, beside a baseline taken in the same run."""
