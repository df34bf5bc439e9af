# No function is dead, or public without need.

lint: lint-exports

lint-exports:
	scripts/check-exports

.PHONY: lint-exports
