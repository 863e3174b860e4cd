"""Maximum-likelihood trees."""
