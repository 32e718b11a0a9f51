#!/usr/bin/env bats
# The archive, the package and `make install`, from one unoptimised build.

load helpers

setup_file() {
    start_without_pool
    unset MAKEFLAGS
    make -s -C "$BATS_TEST_DIRNAME/../.." BUILD="$SCRATCH" dist
    mkdir source
    tar -xf htq-*.tar.gz -C source --strip-components 1
    DEB_CFLAGS_SET=-O0 DEB_CPPFLAGS_SET='' make -s -C source deb
}

in_source() {
    make -s -C source BUILD=build/deb CFLAGS=-O0 PROGRAM_PREFIX=ht DESTDIR="$SCRATCH/a stage" PREFIX=/opt/htq "$1"
}

@test "make install honours DESTDIR, PREFIX and PROGRAM_PREFIX, and uninstall undoes it" {
    local program name root='a stage/opt/htq'
    in_source install
    for program in "$HTQ_BUILD"/bin/*; do
        name=ht${program##*/}
        run -2 "$root/bin/$name" -zzz
        assert_line "Try: $name -help"
        assert grep -qx ".Nm $name" "$root/share/man/man1/$name.1"
        assert grep -qx ".It Xr $name 1" "$root/share/man/man7/htq.7"
        assert grep -qE "^#compdef.* $name( |\$)" "$root/share/zsh/site-functions/_htq"
        run -0 bash -c "source '$root/share/bash-completion/completions/$name'; complete -p $name"
    done
    run -0 "$root/bin/htqshell" -c 'htq -version; q -version'
    in_source uninstall
    assert_equal "$(find 'a stage' ! -type d)" ''
}

@test "the package names its libraries, and leaves the name q to Debian" {
    run -0 dpkg-deb --field source/build/htq_*.deb Depends
    assert_output --regexp 'libcjson1.*libreadline8.*libssl3'
    dpkg-deb --extract source/build/htq_*.deb package
    assert_equal "$(find package -name q -o -name 'q.1*')" ''
    run -0 package/usr/bin/qedit -version
    run -0 package/usr/bin/htq -version
    assert [ -s package/usr/share/man/man1/qedit.1.gz ]
    run -0 bash -c 'source package/usr/share/bash-completion/completions/qedit; complete -p qedit qshell; ! complete -p q'
}
