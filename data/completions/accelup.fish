function __accelup_complete
    set -l typed (commandline -opc)
    set -l partial (commandline -ct)
    set -l program (string replace -r '^~/' $HOME/ -- $typed[1])
    set -l offers ($program __complete $typed[2..-1] "$partial" 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$partial"
    end
end
complete -c accelup -f -a '(__accelup_complete)'
