"""Steps about vectors and matrices, in the plain notation: the statement, then its hypotheses."""

DEFINITE = ("definite(V, 0)",)
RIDGE = (
    "V[t] == l*identity() + Sum(x[s]*transpose(x[s]), (s, 1, t))",
    *("vector(x[t], d)", "l > 0", "n >= 1", "n in Integers"),
)
UPDATES = ("V[t] == V[t - 1] + x[t]*transpose(x[t])", "definite(V[0], 0)", "vector(x[t], d)", "n >= 1")
SHORT = ("norm(x[t]) <= L", "L > 0")
POTENTIAL = "Sum(Min(1, norm(x[t], V[t - 1]**-1)**2), (t, 1, n))"
WEIGHTS = "V[t] == V[t - 1] + w[t]*x[t]*transpose(x[t])"
WEIGHTED = "Sum(Min(1, w[t]*norm(x[t], V[t - 1]**-1)**2), (t, 1, n))"
DESIGN = "Sum(p[b]*x[b]*transpose(x[b]), (b, 1, K))"
FLOOR = ("semidefinite(V, l*identity())", "l > 0")
SHIFTED = ("matrix(G, d)", "semidefinite(G, 0)", "l > 0")
GRAM = ("V == Sum(x[t]*transpose(x[t]), (t, 1, n))", "vector(x[t], d)", "n >= 1", *DEFINITE)
MEAN = ("vector(x[t], m, d)", "m == Sum(x[t], (t, 1, n))/n", "n >= 1")
ABOVE = ("definite(W, 0)", "semidefinite(V, W)")
BALL = ("norm(x - c, V) <= r", "norm(y - c, V) <= r", *DEFINITE)
SPREAD = "Sum(norm(x[t] - u)**2, (t, 1, n)) == Sum(norm(x[t] - m)**2, (t, 1, n)) + {}*norm(m - u)**2"
FIT = "Sum((y[t] - inner({0}, x[t]))**2, (t, 1, n))"
ESTIMATE = (*GRAM, "vector(u, h, d)", "h == V**-1*Sum(y[t]*x[t], (t, 1, n))")
GROWN = "identity() + Sum(x[{0}]*transpose(x[{0}]), ({0}, 1, {1}))".format

TRUE = [
    ("norm(l*x + (1 - l)*y - c, V) <= r", *BALL, "0 <= l <= 1"),
    ("norm(x*c) == c*norm(x)", "c > 0"),
    ("norm(a - e) <= norm(a - b) + norm(c - b) + norm(c - e)",),
    ("norm(x, W**-1) <= sqrt(2)*norm(x, V**-1)", *ABOVE, "det(V) <= 2*det(W)"),
    ("trace(V*W) <= trace(V)*trace(W)", "semidefinite(V, 0)", "semidefinite(W, 0)"),
    ("trace(A*B)**2 <= trace(A*transpose(A))*trace(B*transpose(B))", "matrix(A, B, d)"),
    ("inner(x, A*x) <= norm(x)**2", "matrix(A, d)", "trace(A*transpose(A)) <= 1"),
    ("det(identity() + V) >= 1 + trace(V)", "matrix(V, d)", "semidefinite(V, 0)"),
    ("norm(Sum(x[t], (t, 1, n))/n - u) <= Max(norm(x[t] - u), (t, 1, n))", "vector(x[t], u, d)", "n >= 1"),
    (SPREAD.format("n"), *MEAN),
    (f"{FIT.format('u')} == {FIT.format('h')} + norm(u - h, V)**2", *ESTIMATE),
    ("r <= 2", "r <= inner(x, y)", "norm(x) <= 1", "norm(y) <= 2"),
    (
        f"det({GROWN('s', 'n')}) == Product(1 + norm(x[s], ({GROWN('r', 's - 1')})**-1)**2, (s, 1, n))",
        *("vector(x[t], d)", "n >= 0", "n in Integers"),
    ),
    ("inner(x, y) <= norm(x, V)*norm(y, V**-1)", *DEFINITE),
    ("Abs(inner(x, a - b)) <= r*norm(x, V**-1)", "norm(a - b, V) <= r", *DEFINITE),
    ("inner(x, y)**2 <= norm(x)**2*norm(y)**2",),
    ("inner(x[t], y) <= L*S", "norm(x[s]) <= L", "norm(y) <= S"),
    ("norm(a - b, V) <= norm(a - c, V) + norm(b - c, V)", *DEFINITE),
    ("norm(x) - norm(y) <= norm(x - y)",),
    ("norm(x + y)**2 == norm(x)**2 + 2*inner(x, y) + norm(y)**2",),
    ("norm(x + y, V)**2 <= 2*norm(x, V)**2 + 2*norm(y, V)**2", *DEFINITE),
    ("2*inner(x, y) <= norm(x)**2 + norm(y)**2",),
    ("norm(Sum(x[t], (t, 1, n))) <= Sum(norm(x[t]), (t, 1, n))",),
    ("inner(Sum(x[t], (t, 1, n)), y) == Sum(inner(y, x[t]), (t, 1, n))",),
    ("norm(V**-1*x, V) == norm(x, V**-1)", *DEFINITE),
    ("norm(V**(-1/2)*x) == norm(x, V**-1)", *DEFINITE),
    ("transpose(x)*V*x >= 0", *DEFINITE),
    ("norm(x, V**-1)**2 <= norm(x)**2/l", "semidefinite(V, l*identity())", "l > 0"),
    ("norm(x, V**-1) <= norm(x, W**-1)", "semidefinite(V, W)", "definite(W, 0)"),
    ("semidefinite(W**-1, V**-1)", "semidefinite(V, W)", "definite(W, 0)"),
    ("definite(V + x*transpose(x), 0)", *DEFINITE),
    ("det(V + x*transpose(x)) == det(V)*(1 + norm(x, V**-1)**2)", *DEFINITE),
    ("(V + x*transpose(x))**-1 == V**-1 - V**-1*x*transpose(x)*V**-1/(1 + transpose(x)*V**-1*x)", *DEFINITE),
    ("norm(x, (V + x*transpose(x))**-1)**2 <= 1", *DEFINITE),
    ("trace(V + x*transpose(x)) == trace(V) + norm(x)**2", *DEFINITE),
    ("trace(A*B) == trace(B*A)", "matrix(A, B, d)"),
    ("det(V) <= (trace(V)/d)**d", "matrix(V, d)", *DEFINITE),
    ("det(V) >= det(W)", "semidefinite(V, W)", "definite(W, 0)"),
    ("det(V[n]) == det(V[n - 1])*(1 + norm(x[n], V[n - 1]**-1)**2)", *UPDATES),
    (f"{POTENTIAL} <= 2*log(det(V[n])/det(V[0]))", *UPDATES),
    (f"{POTENTIAL} <= 2*log(det(V[n])/l**d)", *RIDGE),
    ("trace(V[n]) <= d*l + n*L**2", *RIDGE, *SHORT),
    ("det(V[n]) <= (l + n*L**2/d)**d", *RIDGE, *SHORT),
    (f"{POTENTIAL} <= 2*d*log(1 + n*L**2/(d*l))", *RIDGE, *SHORT),
    (
        "det(l*identity() + Sum(x[s]*transpose(x[s]), (s, 0, n - 1))) <= (l + n*L**2/d)**d",
        *RIDGE[1:],
        "norm(x[t])**2 <= L**2",
    ),
    ("norm(x[n], V[n]**-1)**2 <= L**2/l", *RIDGE, *SHORT),
    ("det(V + w*x*transpose(x)) == det(V)*(1 + w*norm(x, V**-1)**2)", *DEFINITE, "w >= 0"),
    (
        "inner(x, (V + w*x*transpose(x))**-1*x) == inner(x, V**-1*x)/(1 + w*inner(x, V**-1*x))",
        *DEFINITE,
        "w > 0",
    ),
    (f"{WEIGHTED} <= 2*log(det(V[n])/det(V[0]))", WEIGHTS, *UPDATES[1:], "w[t] > 0"),
    ("norm(y - u)**2 <= norm(z - u)**2", "inner(z - y, u - y) <= 0"),
    ("trace(V**-1) >= d**2/trace(V)", "matrix(V, d)", *DEFINITE),
    ("norm(x, V)**2 <= trace(V)*norm(x)**2", *DEFINITE),
    ("trace(V*W) >= 0", "semidefinite(V, 0)", "semidefinite(W, 0)"),
    ("semidefinite(W**-1/c, V**-1)", "semidefinite(V, c*W)", "definite(W, 0)", "c > 0"),
    ("trace(V**-1*(V - W)) <= log(det(V)/det(W))", "matrix(V, W, d)", *DEFINITE, "definite(W, 0)"),
    ("log(det(identity() + V)) <= trace(V)", "matrix(V, d)", "semidefinite(V, 0)"),
    (
        "Sum(norm(x[t], V**-1)**2, (t, 1, n)) <= d",
        RIDGE[0].replace("V[t]", "V").replace("1, t", "1, n"),
        *RIDGE[1:],
    ),
    (
        f"Sum(p[a]*norm(x[a], {DESIGN}**-1)**2, (a, 1, K)) == d",
        f"definite({DESIGN}, 0)",
        "vector(x[a], d)",
        "K >= 1",
    ),
    ("norm(l*(l*identity() + G)**-1*y, l*identity() + G) <= sqrt(l)*norm(y)", *SHIFTED),
    ("trace((l*identity() + G)**-1*G) <= d", *SHIFTED),
    ("log(det(identity() + G/l)) == log(det(l*identity() + G)) - d*log(l)", *SHIFTED),
    ("Abs(inner(x, V**-1*y)) <= norm(x)*norm(y)/l", *FLOOR),
    ("Sum(inner(z, V**-1*x[t])**2, (t, 1, n)) == norm(z, V**-1)**2", *GRAM),
    ("det(identity() + A*B) == det(identity() + B*A)", "matrix(A, B, d)"),
    ("det(A*transpose(B)) == det(A)*det(B)", "matrix(A, B, d)"),
    ("semidefinite(V, x*transpose(x))", "norm(x, V**-1) <= 1", *DEFINITE),
    ("norm(x, V) - norm(y, V) <= 2*norm(x - y)", "semidefinite(4*identity(), V)", *DEFINITE),
    ("norm(x/norm(x, V) + y) >= 0", "norm(x) > 0", *DEFINITE),
    (
        "2*c*inner(g, x - u) <= norm(x - u)**2 - norm(y - u)**2 + c**2*norm(g)**2",
        "inner(x - c*g - y, u - y) <= 0",
        "vector(g, d)",
    ),
    ("trace(A*V) >= trace(A*W)", "semidefinite(V, W)", "semidefinite(W, 0)", "semidefinite(A, 0)"),
    (
        "Sum(norm(x[t], V[t - 1]**-1), (t, 1, n)) <= sqrt(2*n*d*log(1 + n*L**2/(d*l)))",
        *(*RIDGE, *SHORT, "l >= L**2"),
    ),
]

FALSE = [
    ("norm(l*x + (1 - l)*y - c, V) <= r", *BALL, "0 <= l <= 2"),
    ("norm(x, W**-1) <= sqrt(2)*norm(x, V**-1)", "definite(W, 0)", *DEFINITE, "det(V) <= 2*det(W)"),
    ("trace(A*B)**2 <= trace(A*A)*trace(B*B)", "matrix(A, B, d)"),
    ("inner(x, A*x) <= norm(x)**2", "matrix(A, d)", "trace(A*A) <= 1"),
    ("det(identity() + V) >= 1 + trace(V)", "matrix(V, d)", "definite(identity() + V, 0)"),
    (
        "norm(Sum(x[t], (t, 1, n)), V) <= Sum(inner(z, V*x[t]), (t, 1, n))",
        "norm(z, V) == 1",
        "n >= 1",
        *DEFINITE,
    ),
    ("norm(x/c + y) >= 0", "vector(x, y, d)"),
    ("norm(x/norm(x) + y) >= 0", "vector(x, y, d)"),
    ("norm((l*identity() + G)**-1*y, l*identity() + G) <= norm(y)/l", *SHIFTED),
    ("norm(V**-1*x)**2 <= norm(x)**2/l", *FLOOR),
    ("det(identity() + A*B) == det(identity() + A*transpose(B))", "matrix(A, B, d)"),
    ("semidefinite(V, x*transpose(x))", "norm(x, V) <= 1", *DEFINITE),
    ("Sum(inner(z, V**-1*x[t])**2, (t, 1, n)) == norm(z, V)**2", *GRAM),
    ("inner(x, y) <= norm(x, V)*norm(y, V)", *DEFINITE),
    ("inner(x, y)**2 == inner(x, x)*inner(y, y)",),
    ("norm(x + y)**2 <= norm(x)**2 + norm(y)**2",),
    ("inner(x, y)*z == inner(x, z)*y", "vector(x, y, z, d)"),
    ("A*B == B*A", "matrix(A, B, d)"),
    ("transpose(x)*A*y == transpose(y)*A*x", "matrix(A, d)"),
    ("transpose(x)*A*x >= 0", "matrix(A, d)"),
    ("det(A + B) == det(A) + det(B)", "matrix(A, B, d)"),
    ("det(2*V) == 2*det(V)", "matrix(V, d)"),
    ("trace(A*B) == trace(A)*trace(B)", "matrix(A, B, d)"),
    ("semidefinite(V**2, W**2)", "semidefinite(V, W)", "definite(W, 0)"),
    ("norm(x, V**-1) >= norm(x, W**-1)", "semidefinite(V, W)", "definite(W, 0)"),
    ("det(V + x*transpose(x)) == det(V)*(1 + norm(x, V**-1))", *DEFINITE),
    ("det(V + w*x*transpose(x)) == det(V)*(1 + norm(x, V**-1)**2)", *DEFINITE, "w >= 0"),
    ("det(V[n]) >= det(V[0])", WEIGHTS, *UPDATES[1:]),
    ("trace(V*W) >= 0", "semidefinite(V, 0)", "matrix(W, d)"),
    ("semidefinite(c*W**-1, V**-1)", "semidefinite(V, c*W)", "definite(W, 0)", "c > 0"),
    ("norm(y - u)**2 <= norm(z - u)**2", "inner(z - y, u - y) >= 0"),
    ("norm(x, V)**2 <= trace(V)*norm(x)**2/2", *DEFINITE),
    ("Sum(norm(x[t], V[t - 1]**-1)**2, (t, 1, n)) <= 2*d*log(1 + n*L**2/(d*l))", *RIDGE, *SHORT),
    (f"{POTENTIAL} <= log(det(V[n])/det(V[0]))", *UPDATES),
    ("Sum(norm(x[t], V[t - 1]**-1)**2, (t, 1, n)) <= 2*log(det(V[n])/det(V[0]))", *UPDATES),
    (SPREAD.format("1"), *MEAN),
]
