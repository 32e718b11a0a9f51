#!/usr/bin/env bats
# Configurations laid out as sites lay them out, against condor_config_val.

load helpers

setup_file() {
    start_without_pool
}

# site NAME [OPTION...]: every setting that the files of this site define has stock's value.
site() {
    local folder=$BATS_TEST_DIRNAME/../fixtures/sites/$1 names name
    export CONDOR_CONFIG=$folder/condor_config _CONDOR_SHOW=
    mapfile -t names < <(grep -rhoE '^\s*[A-Za-z][A-Za-z0-9_.]*\s*@?=' "$folder" | tr -d ' \t@=' | sort -u)
    for name in "${names[@]}" COLLECTOR_HOST SCHEDD_ADDRESS_FILE SEC_{DEFAULT,CLIENT}_{AUTHENTICATION{,_METHODS},ENCRYPTION}; do
        _CONDOR_SHOW+="$name=[\$($name)]"$'\n'
    done
    run -0 configval "${@:2}" SHOW
    assert_output "$(condor_config_val "${@:2}" SHOW)"
}

@test "a campus access point with a folder of numbered files and leftovers" {
    site campus
    assert_line 'COLLECTOR_HOST=[cm1.campus.example:9618?sock=collector, cm2.campus.example:9618?sock=collector]'
    refute_output --partial leftover
    site campus -subsystem SUBMIT
    assert_line --partial 'SEC_CLIENT_AUTHENTICATION=[REQUIRED]'
}

@test "a grid entry point with two schedds and a chain of local files" {
    site grid
    assert_line 'SCHEDD_ADDRESS_FILE=[/var/lib/condor-ce/spool/.schedd_address]'
    site grid -subsystem SCHEDD -local-name JOBS2
    assert_line 'SCHEDD_ADDRESS_FILE=[/var/lib/condor-ce/jobs2/spool/.schedd_address]'
}
