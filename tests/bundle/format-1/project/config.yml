language: de
pipeline:
- {name: DIETClassifier, transformer_size: 32, number_of_transformer_layers: 1}
policies:
- {name: RulePolicy}
- {name: MemoizationPolicy}
- {name: TEDPolicy, max_history: 4}
