from django.core.management import call_command


def test_train_draws_a_bar_only_on_a_terminal(tmp_path, capsys, monkeypatch):
    (words := tmp_path / "words.wlh").write_text("ba-na-na\n")
    call_command("train", words, "-o", tmp_path / "cs.pat")
    assert "Training" not in capsys.readouterr().err

    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    call_command("train", words, "-o", tmp_path / "cs.pat")
    frames = capsys.readouterr().err.split("\r")
    percentages = [frame.split()[0] for frame in frames if frame.endswith("| Training")]
    assert list(dict.fromkeys(percentages)) == ["0%", "25%", "50%", "75%", "100%"]
    assert frames[-1].startswith("Wrote ")
