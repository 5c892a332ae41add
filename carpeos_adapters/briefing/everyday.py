"""Words so usual in prompts and rules that sharing one says little about sharing a subject."""

_WORDS = """
actually add agent agree already always another answer any anything app application approach ask avoid back bad base
best better bit break bug build call case change check choose claude clean code codebase codex come command commit
complete continue correct create current data decide decision default delete different directory done edit end ensure
error even ever every everything example exist explain fail feature file find fine finish first fix folder follow
forward function get give go good great happen hello help hey hi idea implement implementation include instead issue
keep know last later leave let like line list little look lot main make many maybe mean message method mind move must
name need never new next nothing number okay old one only open option output page part pass people place plan point
possible prefer problem proceed project put question read ready really reason remember remove repo repository
result review right rule run say see seem service set show simple since something start step still stop stuff sure
system take task tell test text thank thing think time today tool try two type understand update use user value
version want way well without work write wrong yeah yes yet
"""
EVERYDAY_WORDS = " ".join(_WORDS.split())
