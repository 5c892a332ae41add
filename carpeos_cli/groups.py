"""A command group that does something useful when no subcommand is named."""

from typing import Any

import click


class DefaultingGroup(click.Group):
    def __init__(self, *arguments: Any, default: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._default = default

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_unnamed = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, [self._default, *args] if is_unnamed and not ctx.resilient_parsing else args)
