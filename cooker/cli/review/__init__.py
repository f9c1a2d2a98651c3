"""Reports a cook's diagnostics to a code review: as GitHub's annotations, and as a SARIF log."""
