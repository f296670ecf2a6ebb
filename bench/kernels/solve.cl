/* Solves a small linear system in each work-item, by elimination with pivots chosen at run time. */
#define N 6

kernel void solve(global double *restrict solutions, global const double *restrict systems)
{
    size_t id = get_global_id(0);
    double m[N][N + 1];
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= N; j++)
            m[i][j] = systems[(id * N + i) * (N + 1) + j];

    for (int k = 0; k < N; k++) {
        int pivot = k;
        for (int i = k + 1; i < N; i++)
            if (fabs(m[i][k]) > fabs(m[pivot][k]))
                pivot = i;
        double inverse = 1 / m[pivot][k];
        for (int j = k; j <= N; j++) {
            double scaled = m[pivot][j] * inverse;
            m[pivot][j] = m[k][j];
            m[k][j] = scaled;
        }
        for (int i = 0; i < N; i++)
            if (i != k)
                for (int j = k + 1; j <= N; j++)
                    m[i][j] -= m[i][k] * m[k][j];
    }
    for (int i = 0; i < N; i++)
        solutions[id * N + i] = m[i][N];
}
