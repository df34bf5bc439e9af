#compdef @COMMANDS@
# Completes metapipe's commands in zsh, from their --help.

local line result=1
local -a lines described

lines=(${(f)"$(@CANDIDATES@ "${(@Q)words[1,CURRENT-1]}" "$PREFIX")"})
compset -P 1 '--*='
for line in ${lines:#/}; do
	described+=("${${line/$'\t'/:}%:}")
done
_describe argument described && result=0
(( ${lines[(Ie)/]} )) && _files && result=0
return result
