# For .github/agent-pr-judge.yml. Every test run gets a PostgreSQL server of its own on localhost, which no rival can
# reach. Give the judge's step the variable DATABASE_URL: postgresql://postgres:throwaway@localhost/postgres
setup: pip install -e '.[test]'
test: pytest
env: DATABASE_URL
services:
  postgres:
    image: postgres:17
    env:
      POSTGRES_PASSWORD: throwaway
    # Over TCP: while the image prepares its data, a temporary server answers on the socket.
    ready: pg_isready --host localhost
