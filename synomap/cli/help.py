"""A command's help, with its options in groups."""

import click

_GROUPS = {
    "Outputs": ("output", "report", "export", "unmapped", "new_only", "scores", "top"),
    "What to find": ("preset", "subsumptions", "one_to_one", "no_repair", "threshold", "match_individuals"),
    "Inputs": ("input_alignment", "background", "source_filter", "target_filter", "match_imports", "fetch_imports"),
    "Tables": ("label_column", "id_column", "synonym_column", "parent_column", "definition_column", "sheet"),
    "Asking": ("oracle", "oracle_model", "max_questions", "oracle_answers"),
    "Models and tuning": ("config", "model", "device", "seed", "candidates", "max_steps", "save_model", "work_dir"),
}


class GroupedCommand(click.Command):
    """Lists each option under its heading in `_GROUPS`, and any others last."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        records = {each.name: record for each in options if (record := each.get_help_record(ctx))}
        groups = {title: [records.pop(name) for name in own if name in records] for title, own in _GROUPS.items()}
        for title, rows in (groups | {"Other options": list(records.values())}).items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
