recipe: default.v1
language: en

pipeline:
- name: DIETClassifier
- name: identity.Identity
- name: step_free.StepFree

# No memoization: what is not a rule is TED's choice.
policies:
- name: RulePolicy
- name: TEDPolicy
  max_history: 6
