"""The command line's round trip from suggested checks to a data contract."""

import pyarrow as pa
import pyarrow.parquet as pq
from test_command_line import run_arrowproof


def test_check_accepts_suggested_contract(tmp_path):
    data_path, contract_path = tmp_path / "a.parquet", tmp_path / "contract.yaml"
    cities = ["Tromsø", 'say "🙂"', "${HOME}"] * 10
    pq.write_table(pa.table({"id": range(30), "home city": cities}), data_path)
    suggest_process = run_arrowproof("suggest", data_path)
    assert suggest_process.returncode == 0, suggest_process.stderr
    contract_path.write_text(suggest_process.stdout)
    check_process = run_arrowproof("check", data_path, "--contract", contract_path)
    assert check_process.returncode == 0, check_process.stdout + check_process.stderr
    assert "3 passed" in check_process.stdout
