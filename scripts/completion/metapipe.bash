# Completes metapipe's commands in bash, from their --help.
# shellcheck shell=bash

_metapipe() {
	local rest=${COMP_LINE:0:COMP_POINT} words=() piece candidate
	# The shell cuts words at = and : too, so the pieces are joined again.
	for piece in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
		[[ $rest != [[:space:]]* && ${#words[@]} != 0 ]] || words+=("")
		rest=${rest#"${rest%%[![:space:]]*}"}
		words[-1]+=${rest:0:${#piece}}
		rest=${rest:${#piece}}
	done
	COMPREPLY=()
	while IFS=$'\t' read -r candidate _; do
		if [[ $candidate == / ]]; then
			compopt -o default
		elif [[ $candidate == "$2"* ]]; then
			COMPREPLY+=("$candidate")
		fi
	done < <(@CANDIDATES@ "${words[@]}")
}

complete -F _metapipe @COMMANDS@
