"""Has a model draft a taxonomy from documents, for a person to review."""
