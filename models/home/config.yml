recipe: default.v1
language: en

# With no pipeline given, DIET learns the intents and entities with its default settings.

policies:
- name: RulePolicy
- name: TEDPolicy
  max_history: 3
