import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance


@pytest.mark.parametrize("path", ["/predict", "/explain", "/file"])
def test_generated_requests_get_described_answers_and_no_server_error(client, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    operation = schemathesis.openapi.from_dict(client.get("/openapi.json").json())[path]["POST"]
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)
    statuses = set()

    @settings(derandomize=True, max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
    @given(cases, st.booleans())
    def ask(case, bare):
        if bare:  # a made-up sheet or encoding is refused before the file is read
            case.query = {}
        statuses.add(case.call_and_validate(base_url=str(client.base_url), checks=checks).status_code)

    ask()
    assert statuses == {200, 422}
