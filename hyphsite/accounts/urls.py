from django.contrib.auth.views import LogoutView
from django.urls import path

from hyphsite.accounts import views

urlpatterns = [
    path("sign-in/", views.SignInView.as_view(), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("account/", views.account, name="account"),
    path("account/password/", views.change_password, name="change_password"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke_token"),
    path("people/", views.user_list, name="people"),
    path("people/<int:user_id>/", views.change_user, name="change_person"),
    path("welcome/<slug:secret>/", views.first_maintainer, name="first_maintainer"),
    path("reset/<slug:secret>/", views.reset_password, name="reset_password"),
]
