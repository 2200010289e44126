policies:
- name: RulePolicy
