"""The job in NeMo Data Designer, with the cells as its seed dataset."""

from job import ROWS, Reply, read_job, user_prompt
from offline import go_offline


def main() -> None:
    job = read_job()
    go_offline(job["url"], job["tokenizers"])

    import data_designer.config as dd
    import pandas
    from data_designer.interface import DataDesigner

    cells = pandas.DataFrame(job["cells"])
    parameters = dd.ChatCompletionInferenceParams(max_parallel_requests=job["in_flight"])
    model = dd.ModelConfig(
        alias="writer", model="m", provider="loopback", inference_parameters=parameters, skip_health_check=True
    )
    config = dd.DataDesignerConfigBuilder(model_configs=[model])
    config.with_seed_dataset(dd.DataFrameSeedSource(df=cells))
    config.add_column(
        dd.LLMStructuredColumnConfig(
            name="words",
            model_alias="writer",
            system_prompt=job["system"],
            prompt=user_prompt({level: "{{ " + level + " }}" for level in cells.columns}),
            output_format=Reply,
        )
    )
    provider = dd.ModelProvider(name="loopback", endpoint=job["url"], api_key="none")
    designer = DataDesigner("artifacts", model_providers=[provider])
    # No metrics server, and the lighter of its two template sandboxes.
    designer.set_run_config(dd.RunConfig(otel_metrics_port=None, jinja_rendering_engine="native"))
    designer.create(config, num_records=len(cells)).load_dataset().to_json(ROWS, orient="records", lines=True)


if __name__ == "__main__":
    main()
