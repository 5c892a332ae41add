"""Tells whether a tool call goes against a rule. The hook imports all but `rules`, which compiles them beforehand."""
