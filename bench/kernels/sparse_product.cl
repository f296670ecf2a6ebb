/* y = A x in double precision, for a matrix in compressed rows. A work-item has one row. */
kernel void sparse_product(global double *restrict y, global const int *restrict row_starts,
                           global const int *restrict columns, global const double *restrict entries,
                           global const double *restrict x, int rows)
{
    int row = get_global_id(0);
    if (row >= rows)
        return;
    double sum = 0;
    for (int i = row_starts[row]; i < row_starts[row + 1]; i++)
        sum += entries[i] * x[columns[i]];
    y[row] = sum;
}
