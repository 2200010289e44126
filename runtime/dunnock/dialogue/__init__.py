"""From a parse to replies and effects: tracker, slots, forms, policies and actions."""
