"""Questions about the documents in `docs`, by ragas with its default steps and question types."""

import os
import zlib
from pathlib import Path

from job import ROWS, read_job
from offline import go_offline


def main() -> None:
    job = read_job()
    go_offline(job["url"], job["tokenizers"])
    os.environ["RAGAS_DO_NOT_TRACK"] = "true"

    import numpy as np
    from langchain_core.documents import Document
    from langchain_core.embeddings import Embeddings
    from langchain_openai import ChatOpenAI
    from ragas.run_config import RunConfig
    from ragas.testset import TestsetGenerator

    class WordCounts(Embeddings):
        """Embeddings that cost it no call and next to no time."""

        def embed_query(self, text: str) -> list[float]:
            return np.bincount([zlib.crc32(word.encode()) % 256 for word in text.split()], minlength=256).tolist()

        def embed_documents(self, texts: list[str]) -> list[list[float]]:
            return list(map(self.embed_query, texts))

    documents = [Document(path.read_text("utf-8")) for path in sorted(Path("docs").rglob("*.md"))]
    # Each of its steps has an event loop of its own, and a connection that is kept from an earlier one fails.
    model = ChatOpenAI(model="m", base_url=job["url"], api_key="none", default_headers={"Connection": "close"})
    generator = TestsetGenerator.from_langchain(model, WordCounts())
    limits = RunConfig(max_workers=job["in_flight"])
    generator.generate_with_langchain_docs(documents, job["cases"], run_config=limits).to_jsonl(ROWS)


if __name__ == "__main__":
    main()
