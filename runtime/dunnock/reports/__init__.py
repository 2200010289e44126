"""Results for people and for CI: text, JUnit cases, charts and the HTML report."""
