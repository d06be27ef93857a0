# shellcheck shell=bash
# Bash completion for warpwatch.

_warpwatch() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices
    local worker='--device --via --worker --timeout'
    local measuring="--step --set --source --card --stdin --expect $worker"
    case $previous in
    --source) choices='gpu recording cpu' ;;
    --card) choices='h100 h200' ;;
    --theme) choices='dark light' ;;
    --format) choices='table json csv html gradescope prairielearn' ;;
    --set) choices='transfers=off warmup=off sync=off launch=off pinned=on timer=events cache=flushed' ;;
    --step | --jobs | --device | --via | --timeout | --budget | --worker | --stdin | --expect | --from | --output | -o) choices='' ;;
    *)
        if [[ $word == -* ]]; then
            case ${COMP_WORDS[1]} in
            list) choices='--json --csv --ascii' ;;
            run) choices="$measuring --json --csv --html --ascii" ;;
            sweep) choices="$measuring --json --csv --ascii" ;;
            compare) choices="$measuring --json --ascii" ;;
            inspect) choices="$measuring --json --every-block --ascii" ;;
            check) choices="$measuring --json --strict" ;;
            publish) choices='--output' ;;
            export | report) choices="$measuring --output" ;;
            record) choices="$worker --budget --fresh" ;;
            new) choices='--from --exercise' ;;
            grade) choices="$worker --json --csv --format --output --jobs --reveal --ascii" ;;
            handout) choices='--output' ;;
            calibrate) choices="$worker --output" ;;
            doctor) choices=$worker ;;
            *) choices="$measuring --present --theme --ascii --version" ;;
            esac
            choices+=' --help'
        else
            choices=$("${COMP_WORDS[0]}" list 2>/dev/null | cut -d ' ' -f 1)
            choices+=" exercises $("${COMP_WORDS[0]}" list exercises 2>/dev/null | cut -d ' ' -f 1)"
            ((COMP_CWORD > 1)) || choices+=' list run inspect sweep compare check export record grade handout new report publish calibrate doctor'
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

# Where nothing above fits, file names are completed.
complete -o default -F _warpwatch warpwatch
