# shellcheck shell=bash

# postgresql_study [FLAG...]: runs one small cell of the study.
postgresql_study() {
    needs pgbench pg_isready
    [[ -e matrix.yaml ]] || perfexp init postgresql
    perfexp run matrix.yaml --set 'setup.packages=[]' --set 'setup_client.packages=[]' --set env.SCALE=1 --set rounds=1 \
        --set design=full --without buffers --without async-commit --without wal-compression --without wal-size \
        --without clients "$@"
}
