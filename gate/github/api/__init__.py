"""The client of GitHub's API, and the queries that Gate sends."""
