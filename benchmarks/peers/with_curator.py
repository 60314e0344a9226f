"""The job in Bespoke Curator."""

import os

from job import ROWS, Reply, read_job, user_prompt
from offline import go_offline


def main() -> None:
    job = read_job()
    go_offline(job["url"], job["tokenizers"])
    os.environ["CURATOR_DISABLE_RICH_DISPLAY"] = "1"

    from bespokelabs import curator

    class Writer(curator.LLM):
        response_format = Reply

        def prompt(self, input: dict) -> str:
            return user_prompt(input)

        def parse(self, input: dict, response: Reply) -> dict:
            return {**input, **response.model_dump()}

    writer = Writer(
        model_name="m",
        system_prompt=job["system"],
        backend="openai",
        backend_params={
            "base_url": job["url"],
            "api_key": "none",
            "max_concurrent_requests": job["in_flight"],
            # Without these it throttles itself to its default rate limits.
            "max_requests_per_minute": 10**7,
            "max_tokens_per_minute": 10**11,
        },
    )
    writer(job["cells"], working_dir="cache").dataset.to_json(ROWS)


if __name__ == "__main__":
    main()
