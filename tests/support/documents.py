"""Small documents, and the steps from them to passages."""

import numpy as np
import pytest

from casegrid.documents.document import Document
from casegrid.documents.loading import load_documents
from casegrid.documents.splitting import Splitter
from support.projects import REPOSITORY

OUTSIDE = REPOSITORY.parent / "shared" / "outside"
needs_outside = pytest.mark.skipif(not OUTSIDE.is_dir(), reason="the outside documents are absent")


def manual(name="Ridge Duo Tent", weight="5 lbs", days=30):
    return f"""# Product sheet
{name}, price $250

## Specifications
- **Weight**: {weight}
- **Floor Area**: 40 square feet

## Care
Dry the {name} before you pack it. Store the {name} away from sunlight.

## Returns
- **If the member is Gold**: Returns are accepted within 60 days of purchase.
- **If the member is a guest**: Returns are accepted within {days} days of purchase.

## Reviews
1) **Rating:** 5
   **Review:** It went up in about 10 minutes on the first try.

## FAQ
1) Does the {name} have a porch?
   Yes, there is one at each door.
"""


def split(files, **options):
    """The passages of one text, or of texts by name."""
    files = {"a.md": files} if isinstance(files, str) else files
    return Splitter(**options).split(load_documents([Document(*file) for file in files.items()]).documents)


def embed(texts):
    """Meaning as counts of three words."""
    rows = np.array([[text.lower().count(word) + 0.01 for word in ("tent", "refund", "stove")] for text in texts])
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)
