# The fault tests build this library themselves, without the sanitizers. Here it joins the lint.
SOURCES += t/fixtures/faults/inject.c
lint: lint-c/t/fixtures/faults/inject.c
