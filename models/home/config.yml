recipe: default.v1
language: en

pipeline:
- name: DIETClassifier
# The actions check the words for themselves, so a fair guess will do if it has no close rival.
- name: FallbackClassifier
  threshold: 0.4
  ambiguity_threshold: 0.1

policies:
- name: RulePolicy
- name: TEDPolicy
  max_history: 3
