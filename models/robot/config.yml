recipe: default.v1
language: en

# Rules are enough here. For stories, add TEDPolicy.
policies:
- name: RulePolicy
