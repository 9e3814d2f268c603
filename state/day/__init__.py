"""The person's day as data, and what a perch tick should look at."""
